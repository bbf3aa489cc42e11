# shellcheck shell=bash disable=SC2034
# All that differs between clusters. The batch scripts source it; source it in your own shell too,
# and sbatch takes the account and the partition from here. Installing replaces this file, so with
# an installation edit a copy of it, and name that in HALOGRAPH_SITE.

# export SBATCH_ACCOUNT=myproject SBATCH_PARTITION=gpu
# module load cuda nccl openmpi hdf5
# export NCCL_SOCKET_IFNAME=ib0

site_srun_options=(--mpi=pmix) # `srun --mpi=list` has the choices.
