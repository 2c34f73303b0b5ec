# For run.sh: seed_NAME fills ./corpus, writes the dictionary ./words, and adds the files that the
# seeds name.
# shellcheck shell=bash disable=SC2154

lines() { printf '%s\n' "$@"; }

corners=('0 0 0' '2 0 0' '1 1 0' '1 3 0')

text_ply() {
    lines ply 'format ascii 1.0' 'comment a' 'element vertex 4' 'property float '{x,y,z} \
        'element face 1' 'property list uchar int vertex_indices' 'element edge 1' \
        'property int vertex'{1,2} end_header "${corners[@]}" '4 1 2 3 0' '0 1'
}

text_obj() { lines "${corners[@]/#/v }" 'f 2 3 4 1' 'l 1 2'; }

text_off() { lines COFF '4 2 0' "${corners[@]}" '4 1 2 3 0' '2 0 1'; }

text_stl() {
    lines 'solid a' 'facet normal 0 0 1' 'outer loop' 'vertex '{0,1,0}' 2 3' endloop endfacet \
        'facet normal 0 0 1 outer loop vertex 0 2 3 vertex 1 2 3 vertex 4 5 6 end loop end facet' \
        endsolid
}

binary_stl() { printf '%-80s\2\0\0\0%100s' solid ''; }

utf16() { iconv -t UTF-16; }

seed_ply() {
    dictionary io/ply_{header,read}.c >words
    text_ply >corpus/text
    { lines ply 'format binary_big_endian 1.0' 'element vertex 3' 'property short '{x,y,z} \
        'element face 1' 'property list uchar uchar vertex_index' end_header &&
        printf 'aabbccddeeffgghhii\3\0\1\2'; } >corpus/big
    { lines ply 'format binary_little_endian 1.0' 'element vertex 1' 'property double x' \
        'property float y' 'property int z' 'property list uchar float uv' 'element edge 1' \
        'property list uchar uchar vertex_indices' end_header &&
        printf 'aaaaaaaabbbbcccc\1dddd\2\0\0'; } >corpus/little
}

seed_obj() {
    dictionary io/obj{,_rewrite}.c >words
    lines 'mtllib a b.mtl "c.mtl" C:d.mtl' 'v 0 0 0 1 0 0' 'v 2 0 0' 'v 1 1 0' 'v 1 3 0' 'vt 0 0' \
        'vn 0 0 1' 'g a' 'usemtl b' "f 2/1/1 3//1 \\" '-1/-1 1 # c' 'l 1 2' >corpus/text
    lines 'v '{0,1,2,3}' '{0,1}' 0' 'f 1 3 5 7 8 6 3 2' '# buckram-split 4 1 2 3 4 2' \
        'f 1 3 4 2' >corpus/polygons
    text_obj | utf16 >corpus/wide
}

seed_stl() {
    dictionary io/stl.c >words
    text_stl >corpus/text
    binary_stl >corpus/binary
}

seed_off() {
    dictionary io/off.c >words
    text_off >corpus/text
}

seed_frames() {
    dictionary io/{ply_header,obj,stl,off}.c >words
    local first second
    for first in text_{ply,obj,off,stl} binary_stl; do
        for second in text_{ply,obj,off,stl} binary_stl; do
            { $first && printf @ && $second; } >"corpus/$first-$second"
        done
    done
    lines $'caf\xc3\xa9_'{-2,-010,3}.ply >corpus/names
}

seed_tables() {
    dictionary io/{table,lists,columns,constraints,distances}.c >words
    lines 'mass;kg' '"0,5";1' 2 3 >corpus/list
    lines Pins '[0, 1] # hem' 2.0 '"3,0"' | utf16 >corpus/pins
    lines 1 1,250 '"2,000"' 3.000 >corpus/groups
    lines Rails vertex,kind,x,y,z 1,line,0,1,0 'z;y;x;kind;vertex;note' '0,5;0;1;plane;2' \
        >corpus/guides
    lines 0,1,0.5 vertex,a0,a1,a2,w0,w1,w2,length 0,1,2,3,0.5,0.25,0.25,1 >corpus/attachments
    lines 'sep=;' 'x;y;z;dx;dy;dz;note' '1;2;3,5;0;0;1;"a ""b""' 'c"' >corpus/rays
    { printf type && printf ',%s' {x,y,z}{0..3}_t{0,1} && printf '\nvf' &&
        printf ',%s' {1..24}; } >corpus/queries
}

# Two frames of a tetrahedron, which JSON may name as a.obj, b.obj or the folder "frames".
add_meshes() {
    local faces=('f 1 3 2' 'f 1 2 4' 'f 1 4 3' 'f 2 3 4')
    lines 'v '{'0 0 0','1 0 0','0 1 0','0 0 1'} "${faces[@]}" >a.obj
    lines 'v '{'.2 .2 .7','1 0 .7','0 1 .7','0 0 2'} "${faces[@]}" >b.obj
    mkdir -p frames && cp a.obj b.obj frames
    lines '"\"a.obj\""' '"\"b.obj\""' '"\"frames\""' >>words
}

# Each word in JSON's quotes as well.
json_dictionary() { dictionary "$@" | sed -E 'p; s/^"([a-z_-]+)"$/"\\"\1\\":"/'; }

seed_scene() {
    json_dictionary sim/scene/{object,rig,scene,selection,shapes,lathe}.c sim/material.c >words
    add_meshes
    local file type
    for file in "$root"/data/scenes/*.json; do tr -d '/\134' <"$file" >"corpus/${file##*/}"; done
    for type in plane box sphere tube cylinder funnel cone torus; do
        echo '{"objects":[{"kind":"cloth","shape":{"type":"'$type'"},"pin":"top"}]}' >corpus/$type
    done
    echo '{"version":1,"objects":[{"kind":"obstacle","sequence":"frames","sequence_rate":2},
{"kind":"obstacle","sequence":["a.obj","b.obj"],"handles":[{"vertices":0,"motion":{"spin":9}}]},
{"kind":"obstacle","mesh":"a.obj","contacts":"hull","tolerance":1,"motion":{"smooth":true,
"keys":[{"time":0,"scale":2},{"time":1,"degrees":9,"translate":[0,1,0]}]}}]}' >corpus/obstacles
    echo '{"objects":[{"name":"a","kind":"cloth","mesh":"a.obj","rest":"b.obj","rest_scale":2,
"pin":[0,"middle",{"range":[3,0,2]},{"near":[0,0,0]},{"box":[[0,0,0],[1,1,1]]}],
"masses":[{"vertices":"all","mass":1}],"copies":{"count":2,"degrees":9}}],
"seams":[{"from":{"object":"a","vertices":1},"to":{"object":0,"copy":1,"vertices":2}}]}' >corpus/rig
    echo '{"objects":[{"kind":"rod","rest":"straight","radius":1,"shape":{"type":"helix","grid":4}},
{"kind":"rod","shape":{"type":"polyline","detail":2,"points":[[0,0,0],[1,0,0],[1,1,0]]}},
{"kind":"cloth","shape":{"type":"lathe","grid":[3,5],"profile":[[0,0],[1,0],[1,1]]}},
{"kind":"cloth","shape":{"type":"strip","from":[[0,0,0],[1,0,0]],"to":[[0,1,0],[1,1,0]]}}]}' \
        >corpus/curves
}

seed_objects() {
    json_dictionary cli/{object_file,sweep,convex,dent}.c >words
    add_meshes
    echo '{"version":1,"objects":[{"mesh":"a.obj","end":{"rotation":[0,0,1,0]},"turn":[0,0,180]},
{"mesh":"b.obj","parent":0,"start":{"position":[1,0,0]}},{}]}' >corpus/sweep
    echo '{"objects":[{"mesh":"a.obj","pose":{"position":[0,0,1],"rotation":[0,0,0,1]}},
{"points":[[0,0,0],[0,0,2]],"radius":0.5}],"pairs":[[0,1]]}' >corpus/convex
    echo '{"gap":0.1,"objects":[{"mesh":"a.obj","pin":[0],"deform":[0,0.3,0.7],"side":"front"},
{"mesh":"b.obj","frames":"frames","rigidity":10,"translate":[1],"rotate":[1]},
{"mesh":"a.obj","frames":["a.obj","b.obj"],"rigidity":"rigid"}]}' >corpus/dent
}

seed_records() {
    json_dictionary verify/dump_read.c cli/run_record.c >words
    text_ply | tee t0.ply >t1.ply
    lines 0 0 1 1 >objects.txt
    lines 1 2 | tee prescribed.txt friction.txt groups.txt >masks.txt
    lines 1 2 3 4 | tee masses.txt >thickness.txt
    touch guides.csv attachments.csv
    { printf vf && printf ',%s' {1..24}; } >queries.csv
    local queries
    for queries in false true; do
        echo '{"format":2,"device":{"name":"a"},"options":{"kernel_flags":"","work_group":0,
"threads":1,"instruction_set":0,"max_memory":0,"no_fp64":false},"input":{"queries":'$queries',
"masses":true,"vertex_thickness":true,"object_friction":true,"groups":true,"masks":true,"objects":2,
"weld":false},"response":{"thickness":0,"friction":0,"duration":1,"restitution":0,"strain_limit":0,
"rounds":0,"conjugate_gradients":false,"release":false,"velocities":true},
"case":{"name":"a","recorded_digest":"1f"}}' >corpus/dump-$queries
    done
    echo '{"buckram":"0.1.0","fingerprint":"0123456789abcdef"}' >corpus/run
}

seed_checkpoint() { lines '"\x7f"' '"\xff"' >words; }
