# Writes OUTPUT: for each scene in FOLDER, an initialiser of its name and its text.
cmake_minimum_required(VERSION 3.21)

file(GLOB scenes RELATIVE ${FOLDER} ${FOLDER}/*.json)
set(rows "")
foreach(scene IN LISTS scenes)
  get_filename_component(name ${scene} NAME_WLE)
  file(READ ${FOLDER}/${scene} hex HEX)
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
  string(APPEND rows "{\"${name}\", (const unsigned char[]){${bytes}0}},\n")
endforeach()
file(WRITE ${OUTPUT} "${rows}")
