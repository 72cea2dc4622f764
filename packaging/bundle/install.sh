#!/bin/sh
# Put ImageHash in this user's menu and "Open with" list. The bundle stays where it is.
set -eu

bundle=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
link=$HOME/.local/bin/imagehash-app
entry=$data/applications/imagehash-app.desktop
icon=$data/icons/hicolor/scalable/apps/imagehash-app.svg

if [ -e "$link" ] && [ ! -e "$(dirname "$(readlink -f "$link")")/imagehash-app.desktop" ]; then
    echo "$link belongs to another installation, such as pip's. Nothing was changed." >&2
    exit 1
fi

case "$*" in
"")
    mkdir -p "$(dirname "$link")" "$(dirname "$entry")" "$(dirname "$icon")"
    ln -sf "$bundle/imagehash-app" "$link"
    cp "$bundle/imagehash-app.svg" "$icon"
    # A menu's PATH may lack the link's folder. Exec is unescaped twice: as a value, then as words.
    quoted=$(printf %s "$link" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    {
        grep -v '^Exec=' "$bundle/imagehash-app.desktop"
        printf 'Exec="%s" %%f\n' "$quoted"
    } >"$entry"
    echo "ImageHash is in your menu, and its command is $link."
    ;;
--remove)
    rm -f "$link" "$entry" "$icon"
    echo "ImageHash is out of your menu. Your libraries were kept, and this folder can be deleted."
    ;;
*)
    echo "Usage: $0 [--remove]" >&2
    exit 2
    ;;
esac

if command -v update-desktop-database >/dev/null && [ -d "$data/applications" ]; then
    update-desktop-database -q "$data/applications"
fi
