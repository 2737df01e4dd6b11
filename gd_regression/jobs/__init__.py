"""The commands as functions: settings in, a result out."""
