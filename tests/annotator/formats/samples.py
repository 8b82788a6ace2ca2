"""In every format, the rectangle CORNERS on the image a.png."""

from tests.files import CORNERS, QUAD, workbook

FLAT = [number for point in CORNERS for number in point]
TSV_HEADER = "level page_num block_num par_num line_num word_num left top width height conf text"


def tsv(*rows):
    return "\n".join(row.replace(" ", "\t") for row in (TSV_HEADER, *rows))


def coco(**annotation):
    images = [{"id": 7, "file_name": "train/a.png", "width": 200, "height": 100}]
    return {"images": images, "annotations": [{"image_id": 7, **annotation}]}


def labelme(*shapes):
    return {"shapes": list(shapes), "imagePath": "..\\a.png", "imageWidth": 200, "imageHeight": 100}


SAMPLES = [
    ("icdar", "gt_a.txt", f"{QUAD},OPEN"),
    ("msra", "a.gt", "0 0 20 20 80 30 0"),
    ("yolo", "a.txt", "0 0.1 0.2 0.5 0.2 0.5 0.5 0.1 0.5"),
    (
        "totaltext",
        "poly_gt_a.txt",
        "x: [[20 100 100 20]], y: [[20 20 50 50]], ornt: [u'h'], transcriptions: [u'A']",
    ),
    ("paddleocr", "det_results.txt", "img/a.png\t[[[20, 20], [100, 20], [100, 50], [20, 50]]]"),
    (
        "paddleocr",
        "Label.txt",
        'a.png\t[{"transcription": "A", "points": [[20,20],[100,20],[100,50],[20,50]]}]',
    ),
    ("paddleocr", "a_res.json", {"input_path": "a.png", "dt_polys": [CORNERS], "rec_polys": []}),
    ("paddleocr", "out.json", {"res": {"input_path": "in/a.png", "dt_polys": [CORNERS]}}),
    ("rapidocr", "a.json", [{"box": CORNERS, "txt": "A", "score": 0.9}]),
    ("mmocr", "a.json", {"polygons": [FLAT], "scores": [0.9]}),
    ("mmocr", "a.json", {"det_polygons": [FLAT], "det_scores": [0.9], "rec_texts": ["A"]}),
    ("mmocr", "all.json", {"data_list": [{"img_path": "a.png", "instances": [{"bbox": [20, 20, 100, 50]}]}]}),
    ("coco", "all.json", coco(segmentation=[FLAT], bbox=[0, 0, 9, 9])),
    ("coco", "all.json", coco(segmentation=[], bbox=[20, 20, 80, 30])),
    ("coco", "all.json", [{"image_id": "a", "bbox": [20, 20, 80, 30], "score": 0.9}]),
    (
        "labelme",
        "a.json",
        labelme({"label": "A", "shape_type": "rectangle", "points": [[100, 50], [20, 20]]}),
    ),
    ("labelme", "a.json", labelme({"label": "A", "shape_type": "rectangle", "points": CORNERS})),
    ("tesseract", "a.tsv", tsv("1 1 0 0 0 0 0 0 200 100 -1 ", "4 1 1 1 1 0 20 20 80 30 -1 ")),
    ("blockmark", "all.json", {"method": "m", "images": {"a.png": [{"points": CORNERS, "score": 0.9}]}}),
    ("sheet", "all.csv", "image,x1,y1,x2,y2,score\na.png,20,20,100,50,0.9"),
    ("sheet", "all.csv", "Run 3;;;;\n\nFile name;X;Y;W;H\n;;;;\na;20,0;20;80;30"),
    ("sheet", "all.tsv", f"image,x1,y1,x2,y2,x3,y3,x4,y4\na,{QUAD}".replace(",", "\t")),
    ("sheet", "all.csv", "filename,width,height,class,xmin,ymin,xmax,ymax\na.png,200,100,text,20,20,100,50"),
    ("sheet", "all.xlsx", workbook([["Notes"]], [["image", "x0", "y0", "x1", "y1"], ["a", 20, 20, 100, 50]])),
]
