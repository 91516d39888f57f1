"""The Jupyter Server extension that starts the Rust engine and proxies requests to it."""


def _jupyter_server_extension_points() -> list[dict[str, object]]:
    # Imported here so that importing this package does not load Jupyter Server.
    from .extension import LangstageExtension

    return [{"module": __name__, "app": LangstageExtension}]
