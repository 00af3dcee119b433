# Turns the shaders named as arguments into one C file, with their includes expanded once each.
# An include names its file from the folder shaders/.
# Each #line carries a file number, which the table at the end of the output explains.
# With -v plain=1 it prints the GLSL instead, for the linter.

function emit(text) {
    if (plain) {
        print text
        return
    }
    gsub(/[\\"]/, "\\\\&", text)
    print "     \"" text "\\n\""
}

function expand(folder, name,    path, text, line, status, included) {
    if (name in seen)
        return
    seen[name] = 1
    if (!(name in number))
        names[number[name] = ++name_count] = name
    path = folder name
    emit("#line 1 " number[name])
    while ((status = getline text < path) > 0) {
        line++
        if (text ~ /^#include "/) {
            split(text, included, "\"")
            expand(folder, included[2])
            emit("#line " (line + 1) " " number[name])
        } else {
            sub(/ *\/\/.*/, "", text)
            emit(text)
        }
    }
    if (status < 0) {
        print "cannot read " path > "/dev/stderr"
        exit 1
    }
    close(path)
}

BEGIN {
    if (!plain)
        print "#include \"renderer/gl/program.h\"\n\nconst struct shader_source shader_sources[] = {"
    for (argument = 1; argument < ARGC; argument++) {
        base = ARGV[argument]
        sub(/.*\//, "", base)
        if (base !~ /\.(vert|frag|comp)\.glsl$/)
            continue
        if (!plain)
            print "    {\"" substr(base, 1, length(base) - 5) "\","
        split("", seen)
        match(ARGV[argument], /^.*shaders\//)
        directory = substr(ARGV[argument], 1, RLENGTH)
        expand(directory, "prelude.glsl")
        expand(directory, substr(ARGV[argument], length(directory) + 1))
        if (!plain)
            print "    },"
    }
    if (!plain) {
        print "    {0},\n};\n\nconst char *const shader_file_names[] = {\n    \"the defines\","
        for (n = 1; n <= name_count; n++)
            print "    \"" names[n] "\","
        print "    0,\n};"
    }
}
