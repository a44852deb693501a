class Error(Exception):
    """tfaot refused a model, a library, a device or an input. The message gives the cause."""
