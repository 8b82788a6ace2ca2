"""Which images a result rests on: its sample, subsets by tag, and the clips of video frames."""
