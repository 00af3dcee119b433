AC_INIT([deferd], [0.1.0])
AC_CONFIG_SRCDIR([protocol/job.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AR
AC_PROG_RANLIB

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install the package pkg-config])])
PKG_PROG_PKG_CONFIG

dnl NEED_MODULE(PREFIX, pkg-config module, Debian package[, oldest version])
AC_DEFUN([NEED_MODULE], [PKG_CHECK_MODULES([$1], [$2], [m4_ifval([$4],
    [$PKG_CONFIG --atleast-version=$4 $2 ||
        too_old="$too_old $2 $($PKG_CONFIG --modversion $2) (deferd needs $4)"])],
    [missing="$missing $3"])])
dnl NEED_HEADER(header, Debian package)
AC_DEFUN([NEED_HEADER], [AC_CHECK_HEADER([$1], [], [missing="$missing $2"])])

missing= too_old=
NEED_MODULE([UV], [libuv], [libuv1-dev], [1.43]) # uv_ip_name
NEED_MODULE([MICROHTTPD], [libmicrohttpd], [libmicrohttpd-dev], [0.9.71]) # enum MHD_Result
NEED_MODULE([CJSON], [libcjson], [libcjson-dev], [1.7.13]) # cJSON_ParseWithLength
NEED_MODULE([NETTLE], [nettle], [nettle-dev])
NEED_MODULE([EGL], [egl], [libegl-dev])
NEED_MODULE([GLES], [glesv2], [libgles-dev])
NEED_MODULE([PNG], [libpng], [libpng-dev])
NEED_MODULE([ZLIB], [zlib], [zlib1g-dev])
NEED_MODULE([ISAL], [libisal], [libisal-dev])
NEED_MODULE([JPEG], [libjpeg], [libjpeg-dev])
NEED_MODULE([WEBP], [libwebp], [libwebp-dev])
NEED_MODULE([TIFF], [libtiff-4], [libtiff-dev])
NEED_MODULE([ZSTD], [libzstd], [libzstd-dev])
NEED_MODULE([OPENEXR], [OpenEXR], [libopenexr-dev], [2.5])
NEED_MODULE([EXPAT], [expat], [libexpat1-dev])
NEED_MODULE([ASSIMP], [assimp], [libassimp-dev], [5.1]) # AI_MATKEY_BASE_COLOR
NEED_HEADER([stb/stb_image.h], [libstb-dev])
NEED_HEADER([unicase.h], [libunistring-dev])
NEED_HEADER([meshoptimizer.h], [libmeshoptimizer-dev])
AC_LANG_PUSH([C++])
NEED_HEADER([draco/compression/decode.h], [libdraco-dev])
NEED_HEADER([squish.h], [libsquish-dev])
AC_LANG_POP([C++])
AS_IF([test -n "$missing"],
      [AC_MSG_ERROR([libraries are missing. On Debian or Ubuntu: apt-get install$missing])])
AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#include <meshoptimizer.h>
#if MESHOPTIMIZER_VERSION < 160
#error meshopt_simplify does not give its error
#endif]])], [], [too_old="$too_old meshoptimizer (deferd needs 0.16)"])
AS_IF([test -n "$too_old"], [AC_MSG_ERROR([libraries are too old:$too_old])])

dnl assimp is large, so it is loaded only when a model needs it.
AC_CHECK_TOOL([OBJDUMP], [objdump])
assimp_soname=`$OBJDUMP -p "$($PKG_CONFIG --variable=libdir assimp)/libassimp.so" | sed -n 's/ *SONAME *//p'`
AS_IF([test -z "$assimp_soname"], [AC_MSG_ERROR([cannot read the soname of libassimp.so])])
AC_DEFINE_UNQUOTED([ASSIMP_SONAME], ["$assimp_soname"], [The library that the assimp headers describe.])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
                  [AC_MSG_WARN([the unit tests need the package libcmocka-dev])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [AC_SUBST([SANITIZE], ["-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer"])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
