"""Time restride against other libraries and a plain copy. docs/performance.md gives the method."""
