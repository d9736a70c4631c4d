"""The thread pool, as threadpoolctl lists and limits it."""


def register() -> None:
    """Make the pool known to threadpoolctl, if that is installed.

    It has no entry points, so only importing it here serves callers who import it later.
    """
    try:
        import threadpoolctl  # type: ignore[import-untyped, unused-ignore]
    except ImportError:
        return
    if not hasattr(threadpoolctl, "register"):  # before 3.2
        return

    class Controller(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = internal_api = "restride"
        # Many packages call their extension _core, so the symbol tells ours from theirs.
        filename_prefixes = ("_core.",)
        check_symbols = ("restride_get_num_threads",)

        def get_num_threads(self) -> int:
            return int(self.dynlib.restride_get_num_threads())

        def set_num_threads(self, num_threads: int) -> None:
            self.dynlib.restride_set_num_threads(num_threads)

        def get_version(self) -> str:
            from . import __version__

            return __version__

    threadpoolctl.register(Controller)
