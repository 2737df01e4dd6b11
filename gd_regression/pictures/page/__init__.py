"""The one-file web pages of run and fit."""
