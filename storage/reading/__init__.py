"""The parts of the one reader, whose front is ``polylib.storage.tables``."""
