# shellcheck shell=bash
# A bundle's env.sh: source it to use the bundle's halograph and mpirun from wherever it lies.
bundle_root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
export PATH=$bundle_root/bin:$PATH HALOGRAPH_PROGRAM=$bundle_root/bin/halograph
export LD_LIBRARY_PATH=$bundle_root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export OPAL_PREFIX=$bundle_root OPAL_PKGDATADIR=$bundle_root/share/openmpi
export PMIX_PREFIX=$bundle_root PMIX_PKGDATADIR=$bundle_root/share/pmix
export OMPI_MCA_mca_base_component_path=$bundle_root/lib/openmpi
export PMIX_MCA_mca_base_component_path=$bundle_root/lib/pmix PMIX_PKGLIBDIR=$bundle_root/lib/pmix
export PMIX_MCA_gds=hash HWLOC_PLUGINS_PATH=$bundle_root/lib/no-plugins

# NCCL and cuSPARSE may be only in the toolkit's folder, or among Python's nvidia packages.
for bundle_folder in /usr/local/cuda/lib64 $(python3 -c '
import glob, sys
print(*(found for path in sys.path for found in glob.glob(path + "/nvidia/*/lib")))' 2>/dev/null); do
    LD_LIBRARY_PATH+=:$bundle_folder
done
unset bundle_root bundle_folder
