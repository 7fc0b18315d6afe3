"""The use cases: a name, plain parameters in, a plain result out."""
