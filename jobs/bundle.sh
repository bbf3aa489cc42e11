#!/usr/bin/env bash
# Packs the installed program with Open MPI, HDF5 and all else that it loads into a folder that runs from any
# place, for a GPU node that has none of them. The node provides glibc, the C++ runtime, NCCL and
# cuSPARSE. Usage: jobs/bundle.sh [FOLDER], by default build/bundle; then `source FOLDER/env.sh`.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
build=${BUILD_DIR:-$root/build}
bundle=${1:-$build/bundle}
limit_mib=40

# What a job on one node needs of Open MPI 4.
components=(allocator_{basic,bucket} bml_r2 btl_{self,vader} coll_{basic,libnbc,self,tuned}
    errmgr_default_{app,hnp} ess_{hnp,pmi,singleton} filem_raw grpcomm_direct iof_hnp odls_default
    oob_tcp osc_{sm,pt2pt} plm_isolated pml_ob1 pmix_{ext3x,isolated} reachable_weighted regx_fwd
    rmaps_round_robin rml_oob routed_{direct,radix} rtc_hwloc schizo_{ompi,orte} shmem_mmap
    state_{app,hnp} topo_basic)
provided='^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|stdc\+\+|gcc_s|nccl|cu[a-zA-Z]*|nvJitLink)\.so)'

open_mpi_path() {
    ompi_info --path "$1" --parsable | cut -d: -f3
}

libraries_of() {
    ldd "$@" | awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u
}

[[ -x $build/halograph ]] || "$root/jobs/build.sh"
if [[ -n $(ls -A "$bundle" 2>/dev/null) && ! -f $bundle/jobs/gpu-check.sh || -d $bundle/src ]]; then
    echo "$bundle is not empty and is not a bundle; name another folder." >&2
    exit 2
fi
rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib/{openmpi,pmix,no-plugins},share}

installed=$(mktemp -d)
trap 'rm -rf "$installed"' EXIT
DESTDIR=$installed cmake --install "$build" --strip >/dev/null
program=$(find "$installed" -type f -executable -name halograph)
cp "$program" "$(command -v orted)" "$bundle/bin"
cp "$(command -v orterun)" "$bundle/bin/mpirun"
for component in "${components[@]}"; do
    cp "$(open_mpi_path pkglibdir)/mca_$component.so" "$bundle/lib/openmpi"
done
cp -rL "$(open_mpi_path pkgdatadir)" "$bundle/share/openmpi"
pmix=$(dirname "$(readlink -f "$(libraries_of "$bundle/lib/openmpi/mca_pmix_ext3x.so" | grep libpmix)")")
cp "$pmix"/pmix/*.so "$bundle/lib/pmix"
cp -rL "$(find "$pmix/../share" /usr/share -maxdepth 1 -name pmix -print -quit 2>/dev/null)" \
    "$bundle/share/pmix"

libraries_of "$program" "$bundle"/bin/{mpirun,orted} "$bundle"/lib/*/*.so | while read -r library; do
    [[ $(basename "$library") =~ $provided ]] || cp -L "$library" "$bundle/lib"
done

jobs=$(find "$installed" -type d -name jobs)
cp -r "$jobs" "$jobs"/../{tests,configs} "$bundle"
cp "$root/jobs/bundle-env.sh" "$bundle/env.sh"

size_mib=$(du -sm --apparent-size "$bundle" | cut -f1)
echo "Packed $size_mib MiB in $bundle"
if ((size_mib >= limit_mib)); then
    echo "That is over the limit of $limit_mib MiB." >&2
    exit 1
fi
