"""The dimuon spectrum on the ranks of an MPI job: mpirun python dimuon_mpi.py FILE..."""

import sys

from dimuon import COLUMNS, describe, spectrum

import serrate as ak

cluster = ak.Cluster()
counts, edges = cluster.accumulate(spectrum, sys.argv[1:], columns=COLUMNS).get()
if cluster.rank == 0:
    print(describe(counts))
