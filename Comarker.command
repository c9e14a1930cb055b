#!/bin/sh
# Fetches uv and a Python of Comarker's own. launcher/launch.py then installs this copy and opens it.
# On a Mac, double-click this file. On Linux, run `sh Comarker.command`.
set -u
export COMARKER_CALLED_FROM="$PWD"
cd "$(dirname "$0")" || exit 1

fail() {
    printf '\n' >&2
    printf '%s\n' "$@" >&2
    exit 1
}

unfetched() {
    fail "That download failed. Check the network, then start Comarker again. Help: docs/install.md" \
        "下载失败。在中国大陆，请先把 launcher/mirrors.txt 复制到 Comarker.command 所在的文件夹，再重新启动。"
}

# Lines of NAME=VALUE, as Windows or any other system ends them.
read_settings() {
    while IFS='=' read -r name value; do
        case $name in '' | [0-9]* | *[!A-Za-z0-9_]*) ;; *) export "$name=$value" ;; esac
    done <<END
$(tr -d '\r' <"$1")
END
}

[ -f launcher/launch.py ] || fail "Unpack the whole zip first, then start Comarker.command from the unpacked folder."
read_settings launcher/versions.txt
[ -f mirrors.txt ] && read_settings mirrors.txt

program="$HOME/Library/Application Support/comarker/program"
case $(uname -sm) in
"Darwin arm64") target=aarch64-apple-darwin key=macos-aarch64-none mirror=${COMARKER_UV_MAC_ARM:-} ;;
"Darwin x86_64") target=x86_64-apple-darwin key=macos-x86_64-none mirror=${COMARKER_UV_MAC_INTEL:-} ;;
"Linux x86_64")
    target=x86_64-unknown-linux-gnu key=linux-x86_64-gnu mirror=${COMARKER_UV_LINUX:-}
    program="${XDG_DATA_HOME:-$HOME/.local/share}/comarker/program"
    ;;
*) fail "On $(uname -sm), install Comarker with pip. See docs/install.md." ;;
esac

uv_folder="$program/uv-$UV_RELEASE"
export UV_PYTHON_INSTALL_DIR="$program/python" UV_CACHE_DIR="$program/downloads" UV_SYSTEM_CERTS=1
python_key="cpython-$PYTHON_RELEASE-$key"
python="$UV_PYTHON_INSTALL_DIR/$python_key/bin/python3"
unset PYTHONHOME PYTHONPATH

uv_works() { "$uv_folder/uv" --version >/dev/null 2>&1; }
python_works() { "$python" -I -c "import ctypes, sqlite3, ssl" >/dev/null 2>&1; }

fetch_uv() (
    echo "Downloading uv, which installs Comarker..." >&2
    address=${mirror:-https://releases.astral.sh/github/uv/releases/download/$UV_RELEASE/uv-$target.tar.gz}
    rm -rf "$uv_folder" && mkdir -p "$uv_folder/packed" && cd "$uv_folder/packed" || exit
    if command -v curl >/dev/null; then
        curl -fL -# --connect-timeout 20 --speed-limit 2000 --speed-time 30 -o archive "$address"
    else
        wget --timeout=30 --tries=2 -O archive "$address"
    fi || exit
    # A mirror has uv's wheel, which is a zip.
    tar -xf archive 2>/dev/null || unzip -q archive || exit
    find . -type f -name uv -exec mv {} .. ';' && chmod +x ../uv && cd .. && rm -r packed
)

fetch_python() {
    echo "Downloading Python $PYTHON_RELEASE, for Comarker alone..." >&2
    UV_PYTHON_DOWNLOADS=manual "$uv_folder/uv" python install --reinstall --no-bin "$python_key"
}

uv_works || { fetch_uv; uv_works; } || unfetched
python_works || { fetch_python; python_works; } || unfetched
exec "$python" -I launcher/launch.py "$program" "$uv_folder/uv" "$@"
