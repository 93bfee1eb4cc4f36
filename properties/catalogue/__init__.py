"""The fixed list of checks behind `certify`, pytest and the command line. docs/catalogue.md describes it."""

from oracle.properties.catalogue.checks import SUITE_VERSION, catalogue

__all__ = ["SUITE_VERSION", "catalogue"]
