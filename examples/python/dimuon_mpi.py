"""The dimuon spectrum on the ranks of an MPI job: mpirun python dimuon_mpi.py FILE..."""

import sys

import serrate as ak
from dimuon import COLUMNS, describe, spectrum

cluster = ak.Cluster()
counts, edges = cluster.accumulate(spectrum, sys.argv[1:], columns=COLUMNS).get()
if cluster.rank == 0:
    print(describe(counts))
