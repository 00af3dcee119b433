# One non-recursive build: each folder's build.am adds to the lists that start here.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(UV_CFLAGS) $(NETTLE_CFLAGS) $(EGL_CFLAGS) \
	$(GLES_CFLAGS) $(PNG_CFLAGS) $(ISAL_CFLAGS) $(JPEG_CFLAGS) $(WEBP_CFLAGS) $(TIFF_CFLAGS) \
	$(patsubst -I%,-isystem %,$(OPENEXR_CFLAGS))
AM_CFLAGS = -std=c11 -pthread -fno-math-errno -Wall -Wextra -Wshadow $(WERROR) $(SANITIZE)
AM_CXXFLAGS = -std=c++17 -pthread -Wall -Wextra $(WERROR) $(SANITIZE)
AM_LDFLAGS = -pthread -Wl,--as-needed $(SANITIZE)
ARFLAGS = cr

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES = libbase.a libprotocol.a librenderer.a
libprotocol_a_SOURCES =
librenderer_a_SOURCES =
nodist_librenderer_a_SOURCES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE CHANGELOG.md
TESTS = $(check_PROGRAMS)

PROTOCOL_LIBS = $(CJSON_LIBS) $(NETTLE_LIBS) -lunistring -lm
RENDERER_LIBS = $(EGL_LIBS) $(GLES_LIBS) $(PNG_LIBS) $(ZLIB_LIBS) $(ISAL_LIBS) $(JPEG_LIBS) \
	$(WEBP_LIBS) $(TIFF_LIBS) $(ZSTD_LIBS) $(OPENEXR_LIBS) $(EXPAT_LIBS) \
	-lsquish -lmeshoptimizer -l:libdraco.a -lstdc++ -ldl $(PROTOCOL_LIBS)

include base/build.am
include protocol/build.am
include renderer/build.am
include renderer/assets/build.am
include renderer/encode/build.am
include renderer/shaders/build.am
include clients/viewer/build.am
include examples/build.am
include server/build.am
include clients/deferctl/build.am
include clients/python/build.am
include tools/build.am
include packaging/build.am
include tests/fuzz/build.am
include tests/unit/build.am
