# shellcheck shell=bash
# What the batch scripts share. Source it.
jobs=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=jobs/program.sh
source "$jobs/program.sh"
# shellcheck source=jobs/site.sh
source "$jobs/site.sh"
# shellcheck source=jobs/site.sh
[[ -z ${HALOGRAPH_SITE:-} ]] || source "$HALOGRAPH_SITE"

# Ranks that stop with 75 must all get to finish; only one that dies alone ends the rest, after a wait.
srun=(srun "${site_srun_options[@]}" --kill-on-bad-exit=0 --wait=60
    --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}")
# NCCL needs to see all of a node's GPUs. Each rank picks its own.
[[ -z ${SLURM_GPUS_PER_TASK:-} ]] || srun+=(--gpu-bind=none)

# setting_in NAME ARGUMENT...: prints the value of the last --NAME among the arguments.
setting_in() {
    local option=--$1 word previous='' value=''
    shift
    for word; do
        [[ $previous != "$option" ]] || value=$word
        [[ $word != "$option"=* ]] || value=${word#*=}
        previous=$word
    done
    printf '%s' "$value"
}

# setting_in_config NAME FILE: the same from a --config file, if there is one.
setting_in_config() {
    [[ -f $2 ]] || return 0
    sed -nE "s/[[:space:]]+([#;].*)?\$//; s/^[[:space:]]*-*$1[[:space:]]*[=:][[:space:]]*//Ip" "$2" |
        sed -nE "s/^([\"'])(.*)\\1\$/\\2/; \$p"
}

# version_of FILE: changes whenever the file is saved.
version_of() {
    stat --dereference --format '%i %s %y' -- "$1" 2>/dev/null || true
}

# requeue CHECKPOINT VERSION: unless the run has saved nothing since that version, and so would only
# stop at the same place again.
requeue() {
    # One task of an array has the whole array's number as its job id.
    local job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
    local most=${HALOGRAPH_MOST_REQUEUES:-20}
    if [[ $(version_of "$1") == "$2" ]]; then
        echo "Stopped without progress, so job $job is not requeued; give it more time." >&2
    elif ((${SLURM_RESTART_COUNT:-0} >= most)); then
        echo "Stopped after $most requeues; submit it again with --checkpoint $1 to go on." >&2
    else
        echo "Stopped with $1; requeueing job $job." >&2
        scontrol requeue "$job"
    fi
}

# run_job BACKEND COMMAND ARGUMENT...
run_job() {
    local backend=$1 command=$2 config checkpoint repeats version own=() status=0
    shift 2
    config=$(setting_in config "$@")
    checkpoint=$(setting_in checkpoint "$@")
    if [[ -z $checkpoint ]]; then
        checkpoint=$(setting_in_config checkpoint "$config")
        [[ -z $checkpoint || $checkpoint == /* ]] || checkpoint=$(dirname "$config")/$checkpoint
    fi
    repeats=$(setting_in repeat "$@")
    repeats=${repeats:-$(setting_in_config repeat "$config")}
    if [[ -z $checkpoint && ${repeats:-1} == 1 && ($command == clique || $command == heat) ]]; then
        checkpoint=halograph-$SLURM_JOB_ID.checkpoint.h5
        own=(--checkpoint "$checkpoint")
    fi
    version=$(version_of "$checkpoint")
    "${srun[@]}" "$halograph" "$command" --backend "$backend" "${own[@]}" "$@" || status=$?
    if ((status == 75)) && [[ -f $checkpoint ]]; then
        requeue "$checkpoint" "$version"
    elif ((status == 0 && ${#own[@]} > 0)); then
        rm -f "$checkpoint" "$checkpoint.journal"
    fi
    return "$status"
}

# run_study MODULE ARGUMENT...: a Python module of jobs/, which starts job steps of its own.
run_study() {
    local module=$1
    shift
    PYTHONPATH=$jobs "${PYTHON:-python3}" -B -m "$module" --halograph "$halograph" \
        --launcher "${srun[*]@Q} --ntasks" --most-ranks "$SLURM_NTASKS" "$@"
}
