#!/usr/bin/env bash
# Runs tests/windows on Windows Python under Wine. Other tests can be named: the arguments go to pytest.
#
# Needs Debian's wine64 and binutils-mingw-w64-x86-64, micromamba, and the .venv of packaging/check.py.
# All else is made in a scratch folder and removed, unless WINE_SCRATCH names one to keep and use again.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=${WINE_SCRATCH:-$(mktemp -d)}
drive_c=$scratch/prefix/drive_c

# With a home of its own, the prefix links to none of the user's folders.
in_wine() {
  local program=$1 name downloads=()
  for name in $(compgen -e | grep -E '^(HF_ENDPOINT$|HTTPS_PROXY$|https_proxy$)'); do
    downloads+=("$name=${!name}")
  done
  # The C runtime is conda's, as Wine's lacks what numpy calls. Wine only pretends to make symbolic links.
  env -i "${downloads[@]}" PATH=/usr/bin:/bin LANG=C.UTF-8 HOME="$scratch/home" TMPDIR="$scratch" \
    WINEPREFIX="$scratch/prefix" WINEDEBUG=-all WINEPATH='C:\python;C:\python\Library\bin' \
    WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=' HF_HUB_DISABLE_SYMLINKS=1 \
    TOTALRECALL_TEST_DRIVE="D:\\" \
    "/usr/lib/wine/$program" "${@:2}"
}

# This prefix's server alone, with whatever runs in it.
end_wine() {
  in_wine wineserver64 --kill || true
  in_wine wineserver64 --wait || true
}

clean_up() {
  trap '' INT TERM
  end_wine
  wait
  [ -n "${WINE_SCRATCH:-}" ] || rm -rf "$scratch"
}

make_prefix() {
  {
    in_wine wine64 winecfg -v win10 &&
      in_wine wine64 reg add 'HKCU\Software\Wine\Drivers' /v Graphics /d null /f # the tray's windows need no screen
  } >"$scratch/prefix.log" 2>&1 || { cat "$scratch/prefix.log" && false; }
  end_wine
  rm "$scratch/prefix/dosdevices/z:" # which is all of this machine
  ln -s "$scratch/drive_d" "$scratch/prefix/dosdevices/d:"
  # Wheels built with Rust load this library, and Wine 8 has none.
  printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$scratch/forward.def"
  x86_64-w64-mingw32-ld --shared --entry 0 -o "$drive_c/windows/system32/bcryptprimitives.dll" "$scratch/forward.def"
}

fetch_python() {
  HOME=$scratch/home micromamba create --quiet --yes --root-prefix "$scratch/mamba" --prefix "$scratch/python" \
    --platform win-64 --channel conda-forge python=3.11 >"$scratch/mamba.log" 2>&1 || { cat "$scratch/mamba.log" && false; }
}

fetch_packages() {
  "$checkout/.venv/bin/uv" pip install --quiet --cache-dir "$checkout/.cache/uv" --target "$scratch/packages" \
    --python "$checkout/.venv/bin/python" --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --requirements "$checkout/pyproject.toml" hypothesis psutil pytest setuptools
}

set_up() {
  local step steps=()
  for step in make_prefix fetch_python fetch_packages; do
    "$step" &
    steps+=($!)
  done
  for step in "${steps[@]}"; do wait "$step"; done
  mv "$scratch/python" "$scratch/packages" "$drive_c"
  # Every environment sees the packages, so the installer's pip has only Total Recall left to install.
  printf '%s\n' 'import site' 'site.addsitedir("C:/packages")' >"$drive_c/python/Lib/sitecustomize.py"
}

trap clean_up EXIT
mkdir -p "$scratch"/{home,prefix,drive_d}
[ -d "$drive_c/python" ] || set_up
rm -rf "$drive_c/checkout"
mkdir "$drive_c/checkout"
cd "$drive_c/checkout"
tar -C "$checkout" --exclude __pycache__ -c pyproject.toml README.md docs packaging tests totalrecall tray webui | tar -x
# Pipes, as Windows Python cannot start on every kind of file that Wine may be handed.
: | {
  trap end_wine EXIT # or a process left behind would keep the pipe open
  in_wine wine64 'C:\python\python.exe' -m pytest -q "${@:-tests/windows}" 2>&1
} | cat
