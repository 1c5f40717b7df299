"""How a command sets up JAX. Both functions must be called before it computes anything."""

import os

from platformdirs import user_cache_path


def keep_compiled_code() -> None:
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(user_cache_path("mentalize") / "jax"))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")


def use_cores(*, all_of_them: bool = True) -> None:
    """A single loop of small steps is faster on one core than handed from core to core.

    Loops in several threads need all the cores, since XLA moves each into its own pool.
    """
    if not all_of_them:
        os.environ.setdefault("PJRT_NPROC", "1")
    import jax

    jax.config.update("jax_cpu_enable_async_dispatch", False)
