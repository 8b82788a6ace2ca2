from annotator.formats.parsing.json import parse_json

__all__ = ["parse_json"]
