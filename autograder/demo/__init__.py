"""A simulated class for Homework 5, used by `autograder demo`, the tests and the benchmarks."""
