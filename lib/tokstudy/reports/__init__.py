"""Showing results: rankings, tables for papers, and text coloured by token."""
