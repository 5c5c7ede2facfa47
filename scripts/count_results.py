"""Prints "N passed, N failed" from the file that `lit --output` wrote."""

import json
import sys
from pathlib import Path

PASSED = {"PASS", "FLAKYPASS", "XFAIL"}
NOT_RUN = {"UNSUPPORTED", "SKIPPED", "EXCLUDED"}


def main() -> int:
    text = Path(sys.argv[1]).read_text()
    if not text:
        print("error: the tests did not run", file=sys.stderr)
        return 1
    codes = [test["code"] for test in json.loads(text)["tests"]]
    passed = sum(code in PASSED for code in codes)
    failed = sum(code not in PASSED | NOT_RUN for code in codes)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
