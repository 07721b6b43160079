"""Every figure in docs/performance.md. Run `python -m benchmarks --help` on an otherwise idle machine."""
