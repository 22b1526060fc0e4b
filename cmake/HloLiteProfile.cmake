# Profile-guided optimisation, from the profile that utils/train-profile writes.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# The profile fits only the compiler that made it, and no sanitizer.
set(profile_default Off)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang
   AND CMAKE_CXX_COMPILER_VERSION MATCHES "^22\\."
   AND CMAKE_BUILD_TYPE STREQUAL Release
   AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set(profile_default Use)
endif()
set(HLOLITE_PROFILE ${profile_default} CACHE STRING "Use, Generate or Off")

if(HLOLITE_PROFILE STREQUAL Use)
  set(profile ${CMAKE_CURRENT_LIST_DIR}/clang-22.profdata)
  # A function that has changed since is compiled as usual, with no warning.
  add_compile_options(-fprofile-use=${profile} -Wno-backend-plugin
                      "SHELL:-Xclang \"-fdepfile-entry=${profile}\"")
elseif(HLOLITE_PROFILE STREQUAL Generate)
  add_compile_options(-fprofile-generate -fprofile-update=atomic)
  add_link_options(-fprofile-generate)
endif()

# Static functions are then known by the name of their file, without its folder.
if(HLOLITE_PROFILE)
  add_compile_options("SHELL:-mllvm -static-func-full-module-prefix=false")
endif()
