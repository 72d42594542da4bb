# shellcheck shell=bash
# ./dev report

# Records a command with its output and status. A failure is part of the report, so it goes on.
report_on() {
  local status=0
  echo "==== ${*//$root/.}"
  "$@" 2>&1 || status=$?
  echo "==== exit status $status"
  return "$status"
}

describe_machine() {
  uname -srm
  grep -s PRETTY_NAME /etc/os-release
  git -C "$root" describe --always --dirty
  "${CXX:-g++}" --version | head -n 1
  env | grep -E '^(SERRATE_|OMP_|ROCM_PATH=|(CUDA|HIP|ROCR)_VISIBLE_DEVICES=)'
  nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv,noheader 2>/dev/null
  echo "AMD GPUs: $(detect_hip)"
  grep -sH . "${ROCM_PATH:-/opt/rocm}/.info/version" /sys/module/amdgpu/version
  return 0
}

write_report() {
  local report=$PWD/serrate-report.txt step
  report_on describe_machine >"$report"
  for step in build info demo test bench; do
    say "running ./dev $step"
    report_on "$root/dev" "$step" >>"$report" && continue
    failed_checks+=("./dev $step")
    [[ $step != build ]] || break
  done
  say "wrote $report; it holds paths of this machine, so read it before you send it"
  conclude
}
