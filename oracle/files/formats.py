"""Choose a reader by the file's extension. Parquet, numpy's files and svmlight are read here."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from oracle.core.errors import InputError
from oracle.files.delimited import read_delimited
from oracle.files.numerals import TEXT, Cells
from oracle.files.table import Dialect, Table, placeholders

PARQUET = (".parquet", ".pq", ".parq")
SVMLIGHT = (".svm", ".svmlight", ".libsvm")
SVMLIGHT_ENTRY = re.compile(r"\d+:")
UNREADABLE = (".xlsx", ".xls", ".ods", ".rds", ".rdata", ".rda", ".pkl", ".pickle", ".joblib", ".feather", ".zip")
NAME_ARRAYS = ("feature_names", "columns", "names")
MOST_FEATURES = 10**7  # An svmlight index costs the file nothing to overstate.


def suffix(path: Path) -> str:
    """The extension that names the format, in lower case."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    extension = (path.with_suffix("") if path.suffix.lower() == ".gz" else path).suffix.lower()
    if extension in UNREADABLE:
        raise InputError(f"{path}: {extension} files cannot be read. Save it as CSV")
    if path.is_dir() and extension not in PARQUET:
        raise InputError(f"{path} is a folder, not a file")
    return extension


def read_table(path: Path, dialect: Dialect) -> Table:
    extension = suffix(path) if dialect.format is None else f".{dialect.format}"
    if extension in PARQUET:
        return read_parquet(path)
    if extension in SVMLIGHT:
        return _read_svmlight(path, dialect)
    if extension in (".npz", ".npy"):
        return _read_npz(path)
    table = read_delimited(path, dialect)
    starts_with_a_label = table.names[0][:1] in "+-0123456789"
    if starts_with_a_label and SVMLIGHT_ENTRY.match(table.names[-1]):
        raise InputError(f"{path} looks like an svmlight file: add --format svmlight")
    return table


def read_parquet(path: Path) -> Table:
    """The index of a pandas frame comes first and has no name, like the row names of a CSV file."""
    from pyarrow import parquet

    try:
        # read_table also takes a folder of parts, as Spark writes, but needs gigabytes for a wide file.
        table = parquet.read_table(path) if path.is_dir() else parquet.ParquetFile(path).read(use_threads=False)
    except pa.ArrowException as error:
        raise InputError(f"{path} is not a Parquet file that can be read: {error}") from None
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    order = sorted(range(table.num_columns), key=lambda j: table.field(j).name not in index)
    names = [table.field(j).name for j in order]
    columns = [_cells(table.column(j).to_numpy()) for j in order]
    return Table(str(path), ["" if name.startswith("__index_level_") else name.strip() for name in names], columns)


def read_arrays(path: Path) -> dict[str, Any]:
    """The arrays of an .npz file. The one array of an .npy file is called ''."""
    try:
        with path.open("rb") as file:
            stored = np.load(file, allow_pickle=False)
            if isinstance(stored, np.ndarray):
                return {"": stored}
            return {name: np.asarray(stored[name]) for name in stored}
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        if "Object arrays" in str(error):
            raise InputError(
                f"{path} holds Python objects, which are never unpickled: use .astype(float or str)"
            ) from None
        raise InputError(f"{path} is not a whole file of numpy arrays") from None


def _cells(array: Any) -> Cells:
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind == "S":
        array = np.strings.decode(array, "utf-8", "replace")
    words = array.astype(str) if array.dtype.kind in "mM" else array
    return np.array(["" if cell is None else str(cell).strip() for cell in words.tolist()], TEXT)


def _read_npz(path: Path) -> Table:
    """A matrix called X beside other arrays with an entry for each row, or else one array for each column."""
    arrays = read_arrays(path)
    matrices = [name for name, array in arrays.items() if array.ndim == 2]
    key = next((name for name in matrices if name.casefold() in ("x", "data")), None)
    if (key is None and not any(array.ndim == 1 for array in arrays.values())) or "indptr" in arrays:
        raise InputError(f"{path} must hold a dense matrix X and a response y, as numpy.savez(file, X=X, y=y) writes")
    if key is None and len(matrices) == 1:
        key = matrices[0]
    block = None if key is None else arrays.pop(key)
    if block is not None and block.dtype.kind not in "biuf":
        raise InputError(f"{path}: {key} has dtype {block.dtype}, but must hold real numbers")
    predictors = [] if block is None else _predictor_names(path, arrays, block.shape[1])
    n = len(block) if block is not None else max(len(array) for array in arrays.values() if array.ndim)
    names: list[str] = []
    columns, groups, notes = [], {}, []
    for name, array in arrays.items():
        if array.ndim not in (1, 2) or len(array) != n:
            notes.append(f"skipped the array {name}, whose shape {array.shape} does not fit {n} rows")
        elif array.ndim == 1:
            names.append(name)
            columns.append(_cells(array))
        else:
            groups[name] = list(range(len(names), len(names) + array.shape[1]))
            names += [f"{name}{k + 1}" for k in range(array.shape[1])]
            columns += [_cells(column) for column in array.T]
    if not columns:
        raise InputError(f"{path} has no response with one entry for each of its {n} rows. {'; '.join(notes)}".strip())
    return Table(str(path), names + predictors, columns, notes, block=block, groups=groups)


def _predictor_names(path: Path, arrays: dict[str, Any], p: int) -> list[str]:
    key = next((key for key in NAME_ARRAYS if key in arrays), None)
    if key is None:
        return placeholders(p)
    if (names := arrays.pop(key)).shape != (p,):
        raise InputError(f"{path}: {key} has shape {names.shape}, but the matrix has {p} columns")
    return [str(name) for name in _cells(names).tolist()]


def _read_svmlight(path: Path, dialect: Dialect) -> Table:
    from scipy import sparse
    from sklearn.datasets import load_svmlight_file

    try:
        X, y = load_svmlight_file(str(path), zero_based=True)
    except (ValueError, OverflowError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a valid svmlight file: {error}") from None
    uses_zero = X.nnz > 0 and X.indices.min() == 0
    base = int(not uses_zero) if dialect.index_base is None else dialect.index_base
    if base and uses_zero:
        raise InputError(f"{path} uses the index 0, but --index-base is 1")
    used = X.shape[1] - base
    p = used if dialect.features is None else dialect.features
    if not used <= p <= MOST_FEATURES:
        raise InputError(f"{path} uses {used:,} columns, and --features must be between that and {MOST_FEATURES:,}")
    block = sparse.csr_array((X.data, X.indices - base, X.indptr), shape=(len(y), p)).tocsc()
    notes = [f"sparse: V1 is index {base} (--index-base) and V{p} is the last column (--features)"]
    return Table(str(path), ["y", *placeholders(p)], [y], notes, block=block)
