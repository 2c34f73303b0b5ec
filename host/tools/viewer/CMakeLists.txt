option(BUCKRAM_VIEWER "Build the viewer, if all that it needs is found" ON)
if(NOT BUCKRAM_VIEWER)
  return()
endif()

pkg_check_modules(BUCKRAM_WINDOW QUIET IMPORTED_TARGET glfw3>=3.3 epoxy cglm libpng imgui)
find_path(BUCKRAM_IMGUI_BACKENDS imgui_impl_glfw.cpp
  PATHS ${BUCKRAM_WINDOW_imgui_PREFIX}/share/doc/libimgui-dev/examples
        ${BUCKRAM_WINDOW_INCLUDE_DIRS}
  PATH_SUFFIXES backends NO_DEFAULT_PATH
  DOC "The folder of Dear ImGui's imgui_impl_glfw.cpp and imgui_impl_opengl3.cpp")
if(BUCKRAM_WINDOW_FOUND AND BUCKRAM_IMGUI_BACKENDS)
  if(NOT CMAKE_CXX_COMPILER)
    unset(CMAKE_CXX_COMPILER CACHE) # It may have been installed since the last look.
  endif()
  include(CheckLanguage)
  check_language(CXX)
endif()
if(NOT BUCKRAM_WINDOW_FOUND OR NOT BUCKRAM_IMGUI_BACKENDS OR NOT CMAKE_CXX_COMPILER)
  message(NOTICE "The viewer is not built: it needs a C++ compiler, GLFW, libepoxy, cglm, libpng, "
                 "and Dear ImGui with its backends' sources. See docs/reference/viewer.md.")
  return()
endif()
enable_language(CXX)

add_executable(buckram_viewer
  camera.c canvas.c frames.c input.c live.c loop.c main.c model.c panel.c recording.c renderer.c
  settings.c shaders.c shot.c timeline.c widgets.cpp window.c worker.c
  ${BUCKRAM_IMGUI_BACKENDS}/imgui_impl_glfw.cpp ${BUCKRAM_IMGUI_BACKENDS}/imgui_impl_opengl3.cpp)
set_target_properties(buckram_viewer PROPERTIES OUTPUT_NAME buckram-view CXX_STANDARD 11)
set_source_files_properties(widgets.cpp PROPERTIES COMPILE_OPTIONS
  "-Wall;-Wextra;-Wpedantic;-Wshadow;$<$<BOOL:${BUCKRAM_WERROR}>:-Werror>")
# The backend's own loader, in Dear ImGui 1.86, writes past the end of its table.
set_source_files_properties(${BUCKRAM_IMGUI_BACKENDS}/imgui_impl_opengl3.cpp PROPERTIES
  COMPILE_DEFINITIONS IMGUI_IMPL_OPENGL_LOADER_CUSTOM COMPILE_OPTIONS "-include;epoxy/gl.h")
list(TRANSFORM BUCKRAM_WINDOW_INCLUDE_DIRS APPEND /backends OUTPUT_VARIABLE backend_headers)
list(FILTER backend_headers INCLUDE REGEX imgui)
target_include_directories(buckram_viewer SYSTEM PRIVATE
  ${BUCKRAM_IMGUI_BACKENDS} ${backend_headers})
target_compile_definitions(buckram_viewer PRIVATE GLFW_INCLUDE_NONE)
target_link_libraries(buckram_viewer PRIVATE
  buckram_commands PkgConfig::BUCKRAM_WINDOW Threads::Threads ${CMAKE_DL_LIBS})
if(BUCKRAM_INSTALL)
  install(TARGETS buckram_viewer COMPONENT program)
endif()
