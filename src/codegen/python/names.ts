import type { Naming } from '../model/names.js';

const set = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/));

export const KEYWORDS = set(`False None True and as assert async await break class continue def del elif else except
  finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`);

/** The built-in names that annotations use. A member of the same name hides one within its class. */
export const BUILTIN_TYPES = set('bool dict float int list str');

export const naming: Naming = {
  join: (words) => words.join('_'),
  reserved: KEYWORDS,
  clientMembers: set('call_tool close list_tools'),
};

/** Modules that an installed package could not be imported past, or would break: Python's own and the runtime's. */
const TAKEN_MODULES = set(`abc aifc annotationlib antigravity anyio argparse array ast asynchat asyncio asyncore
  atexit audioop base64 bdb binascii bisect builtins bz2 cProfile calendar certifi cgi cgitb chunk cmath cmd code
  codecs codeop collections colorsys compileall compression concurrent configparser contextlib contextvars copy
  copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings
  ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt
  getpass gettext glob graphlib grp gzip h11 hashlib heapq hmac html http httpcore2 httpx2 idlelib idna imaplib
  imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox
  mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath
  nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform
  plistlib poplib posix posixpath pprint profile profiling pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue
  quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil
  signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat
  statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib
  tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc
  truststore tty turtle turtledemo types typing typing_extensions unicodedata unittest urllib uu uuid venv warnings
  wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`);

export const moduleName = (packageName: string): string => packageName.replace(/[-.]/g, '_');

export function packageProblem(name: string): string | undefined {
  if (!/^[a-z](?:[\w.-]*[a-z\d])?$/i.test(name)) {
    return 'a Python package starts with a letter and has only letters, digits, _ and -, such as acme_mcp';
  }
  if (KEYWORDS.has(name)) return 'it is a Python keyword';
  return TAKEN_MODULES.has(moduleName(name)) ? 'Python or the SDK already uses a module of that name' : undefined;
}
