"""Speed and accuracy beside the peers. See docs/figures.md."""
