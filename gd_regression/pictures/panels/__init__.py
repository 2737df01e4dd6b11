"""The panels: each a backdrop, and the marks that move over it."""
