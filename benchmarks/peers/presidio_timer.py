"""For each line that lists texts in JSON, print the processor time that Presidio takes on them."""

import json
import sys
import time

from presidio_analyzer import AnalyzerEngine

analyzer = AnalyzerEngine()
for line in sys.stdin:
    started = time.process_time()
    for text in json.loads(line):
        analyzer.analyze(text, language="en")
    print(time.process_time() - started, flush=True)
