# Each tool is a thin main over a library.
