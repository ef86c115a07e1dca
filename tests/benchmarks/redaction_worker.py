"""Presidio's default analyzer. It reads texts as JSON, and prints their spans. It needs no part of Tunewell."""

import json
import sys
import time

import tldextract
from presidio_analyzer import AnalyzerEngine

# By default, the e-mail recognizer downloads the public suffix list. This selects the bundled copy.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


def main():
    texts = json.load(sys.stdin)["texts"]
    start_time = time.perf_counter()
    analyzer = AnalyzerEngine()
    spans = [[(item.start, item.end, item.entity_type) for item in analyzer.analyze(text, "en")] for text in texts]
    print(json.dumps({"spans": spans, "seconds": time.perf_counter() - start_time}))


if __name__ == "__main__":
    main()
