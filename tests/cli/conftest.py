from jobs.conftest import cli, files, homes, refused, write

__all__ = ["cli", "files", "homes", "refused", "write"]
