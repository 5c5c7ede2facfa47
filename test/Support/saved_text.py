"""One text as editors, shells and web pages save it."""

import codecs


def get_saved_forms(text: str) -> dict[str, bytes]:
    """`text` has no spaces that matter within double quotes."""
    windows = text.replace("\n", "\r\n")
    untidy = "\n" + text.replace(" ", "\t").replace("\n", " \n\n").rstrip()
    return {
        "a byte-order mark and CRLF": codecs.BOM_UTF8 + windows.encode(),
        "CR": text.replace("\n", "\r").encode(),
        "tabs, blank lines and no final newline": untidy.encode(),
        "no-break spaces": text.replace(" ", "\u00a0").encode(),
        "UTF-16, little-endian": codecs.BOM_UTF16_LE + windows.encode("utf-16-le"),
        "UTF-16, big-endian": codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    }
