#!/usr/bin/env bash
# Installs Pitwall outside the checkout, as a user would, and runs each example there.
# With --git it also installs the last commit from a git URL, which builds it and takes some minutes.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

try() {
  mkdir "$scratch/$1" && cd "$scratch/$1"
  echo '{}' >package.json
  npm install --no-audit --no-fund --loglevel=error "$2"
  local clean=(env -i "PATH=$PWD/node_modules/.bin:$PATH" "HOME=$scratch")
  "${clean[@]}" pitwall init resume-screener </dev/null
  "${clean[@]}" pitwall run
  grep -q 'Scored: 12' resume-screener/reports/*.md
  "${clean[@]}" node --input-type=module -e '
    import { openHarness } from "pitwall";
    const harness = await openHarness("resume-screener");
    const { items } = await harness.run("screen", { again: true });
    await harness.close();
    if (items.filter(({ status }) => status === "done").length !== 12) process.exit(1);'
  node "$project/scripts/compile-samples.mjs"
  exec 3< <(exec "${clean[@]}" pitwall -C resume-screener serve --port 0)
  local server=$! url
  url=$(grep -om1 'http://[^/]*' <&3)
  "${clean[@]}" node -e 'fetch(process.argv[1]).then(({ ok }) => process.exit(ok ? 0 : 1))' "$url"
  kill "$server"
  mkdir guarded && echo '- Keep out. `deny: Edit(payroll/**)`' >guarded/HARNESS.md
  "${clean[@]}" pitwall -C guarded init --claude
  echo '{ "tool_name": "Write", "tool_input": { "file_path": "payroll/a.csv" } }' |
    "${clean[@]}" pitwall -C guarded hook | grep -q 'Keep out'
  mkdir -p scans/jobs scans/inbox
  cp "$project/tests/documents/saved/photo.heic" scans/inbox
  echo 'You read scans.' >scans/HARNESS.md
  printf '%s\n' --- 'for-each: inbox/*' --- '## keep' '```yaml' 'tool: Write' \
    'args: { file_path: read.txt, content: "{{ item.text }}" }' '```' >scans/jobs/read.md
  "${clean[@]}" pitwall -C scans run read
  grep -q 'Closed 120% of quota' scans/read.txt
  mkdir others && cd others && git init -q
  git config user.name Tester && git config user.email tester@example.com
  for example in invoices ticket-triage research assistant delivery complaints bug-fixer; do
    "${clean[@]}" pitwall init "$example" --model script/demo.yaml >/dev/null 2>&1
    git add -A && git commit -qm "Add $example"
    if [[ $example == bug-fixer ]]; then
      "${clean[@]}" pitwall -C "$example" ask --agent 5-loop --prompt-file "$example/task.md"
    elif [[ $example == complaints ]]; then
      # Its open messages wait for a person, and the exit code says so.
      "${clean[@]}" pitwall -C "$example" run >/dev/null 2>&1 || (($? == 3))
    else
      "${clean[@]}" pitwall -C "$example" eval --repeats 1 --min 1
    fi
  done
  cd ..
  test -f node_modules/pitwall/dist/console/index.html
  local size=$(($(du -sk node_modules | cut -f1) * 1024 / 1000000))
  echo "Installed from $1, it works, and takes $size MB."
  ((size < 250))
}

cd "$project"
try pack "$scratch/$(npm pack --silent --pack-destination "$scratch" | tail -n 1)"
if [[ ${1:-} == --git ]]; then try git "git+file://$project"; fi
