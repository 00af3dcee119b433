#!/bin/sh
# Usage: embed_files.sh ROOT FILE...
# Prints the table of embedded_files.h. A file's URL is its path from ROOT, without clients/viewer.
set -eu
cd "$1"
shift

echo '#include "server/http/embedded_files.h"'
echo 'const struct embedded_file embedded_files[] = {'
for file; do
    size=$(wc -c <"$file")
    echo "{\"/${file#clients/viewer/}\", {(const uint8_t[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo "0}, $size}},"
done
echo '{0}};'
