"""The formula language: its one tree, its parser and its compiler."""
