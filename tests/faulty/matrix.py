"""Which checks catch which faulty solver. From the tests folder: python -m faulty.matrix [--ids] [NAME ...]"""

import argparse
from collections import Counter

from faulty.faults import FAULTS
from faulty.honest import examine

from oracle.properties.catalogue import catalogue
from oracle.properties.trials import TRIALS

DIAGNOSED = 9  # Failures of each solver, evenly spread. Diagnosis costs more than judging does.


def checks_for(fault):
    """Those of its family. A solver whose fit is right meets only those of its faulty entry point."""
    return [c for c in catalogue() if c.problem.family in fault.solver.families and fault.kind in (None, c.kind)]


def catches(fault, checks):
    return (result for result in examine(fault.solver, checks) if result.status in ("fail", "error"))


def causes(fault, failures):
    """How often each cause comes first, commonest first."""
    sample = [failure.check for failure in failures[:: -(-len(failures) // DIAGNOSED)]]
    results = examine(fault.solver, sample, diagnose=True)
    return Counter(result.cause for result in results if result.status != "pass").most_common()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only the faults with one of these in their name")
    parser.add_argument("--ids", action="store_true", help="list every check that catches a fault")
    options = parser.parse_args()
    faults = [fault for name, fault in FAULTS.items() if any(part in name for part in options.names or [""])]
    missed, useful, blamed, votes = [], set(), Counter(), Counter()
    for fault in faults:
        failures = list(catches(fault, checks_for(fault)))
        kinds = Counter(failure.kind for failure in failures)
        useful |= set(kinds)
        print(f"{fault.name}: caught by {len(failures)} checks")
        if not failures:
            missed.append(fault.name)
            continue
        found = causes(fault, failures)
        print("  kinds:", ", ".join(f"{kind} {count}" for kind, count in kinds.items()))
        print("  causes:", ", ".join(f"{cause} {count}" for cause, count in found), f"(true: {fault.cause})")
        if options.ids:
            print(*(f"  {failure.id}" for failure in failures), sep="\n")
        if fault.convention:
            blamed[found[0][0] == fault.cause] += 1
            for cause, count in found:
                votes[cause == fault.cause] += count
    print(f"\ncaught {len(faults) - len(missed)} of {len(faults)}; missed: {', '.join(missed) or 'none'}")
    print("kinds of check that caught nothing:", ", ".join(kind for kind in TRIALS if kind not in useful) or "none")
    print(f"right cause first: {blamed[True]} of {blamed.total()} convention faults", end=" ")
    print(f"({votes[True]} of {votes.total()} single failures)")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
