#!/usr/bin/env bash
# Usage: install-runtimes.sh FOLDER
# Puts .NET 8, 9 and 10 for Windows in the folder of build.sh, as FOLDER/dotnet8/dotnet.exe and so on.
set -euo pipefail

folder=$(realpath "${1:?usage: install-runtimes.sh FOLDER}")
project=$(dirname "$0")/../../scripts/runtimes/Runtimes.csproj

if [[ ! $folder/dotnet10/dotnet.exe -nt $project ]]; then
    dotnet msbuild "$project" -restore -target:Install -nologo -verbosity:quiet -nodeReuse:false \
        -property:Rid=win-x64 "-property:Destination=$folder" "-property:ArtifactsPath=$folder/artifacts"
fi
for root in "$folder"/dotnet{8,9,10}; do
    cp "$root"/host/fxr/*/hostfxr.dll "$folder/dotnet.exe" "$root"
done
