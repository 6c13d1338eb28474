#!/bin/sh
# What npm links as `style`. The first run replaces this file with a link to the native binary, so
# nothing stands between a hook and that, and no install script is needed.
set -eu

case $(uname -sm) in
'Linux x86_64') package=style-cli-linux-x64 ;;
'Linux aarch64') package=style-cli-linux-arm64 ;;
'Darwin x86_64') package=style-cli-darwin-x64 ;;
'Darwin arm64') package=style-cli-darwin-arm64 ;;
*) echo "style: there is no package for $(uname -sm)" >&2 && exit 127 ;;
esac

self=$(readlink -f "$0")
for native in "../node_modules/$package/bin/style" "../../$package/bin/style"; do
    [ -x "${self%/*}/$native" ] || continue
    # A package manager that starts this file through a script of its own expects it to stay one.
    if [ -L "$0" ] && ln -s "$native" "$self.$$" 2>/dev/null && mv -f "$self.$$" "$self"; then
        exec "$0" "$@"
    else
        exec "${self%/*}/$native" "$@"
    fi
done
echo "style: the package $package is missing; install it beside style-cli" >&2
exit 127
