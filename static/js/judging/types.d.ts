// What the server and the judging pages say to each other. The API reference describes each field.

export type Point = [x: number, y: number];
export type Verdict = "TDB" | "MDB" | "FDB" | "IGNORE";
