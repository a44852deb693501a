# All that an artifact may take from Windows; Windows 7 has each. The number is the bytes of the
# arguments, which are part of the name on i686.

set(kernel32
  AcquireSRWLockExclusive@4 CloseHandle@4 CreateDirectoryW@8 CreateFileW@28 CreateProcessW@40
  CreateThread@24 DeleteFileW@4 DuplicateHandle@28 ExitProcess@4
  FindClose@4 FindFirstFileW@8 FindNextFileW@8 FlushFileBuffers@4
  FormatMessageW@28 GetCommandLineW@0 GetConsoleMode@8 GetCurrentProcess@0 GetCurrentProcessId@0
  GetEnvironmentVariableW@12 GetExitCodeProcess@8 GetFileAttributesW@4 GetFinalPathNameByHandleW@16
  GetFullPathNameW@16 GetLastError@0 GetModuleFileNameW@12 GetProcAddress@8
  GetProcessAffinityMask@12 GetStdHandle@4 GetSystemDirectoryW@8 LoadLibraryExW@12 MoveFileExW@12
  MultiByteToWideChar@24 QueryPerformanceCounter@4 QueryPerformanceFrequency@4 ReadFile@20
  ReleaseSRWLockExclusive@4 SetEnvironmentVariableW@8 SetFileInformationByHandle@16 SetLastError@4
  SetThreadErrorMode@8 SetUnhandledExceptionFilter@4 SleepConditionVariableSRW@16 SwitchToThread@0
  TerminateProcess@8 WaitForSingleObject@8 WakeAllConditionVariable@4 WideCharToMultiByte@32
  WriteConsoleW@20 WriteFile@20)
set(msvcrt
  __wgetmainargs _aligned_free _aligned_malloc memchr memcmp memcpy memmove memset strchr strcmp
  strlen strrchr strstr)

# Makes the import libraries for an architecture, and lists them in `files`.
function(tfaot_windows_imports platform architecture triple files)
  foreach(library kernel32 msvcrt)
    set(stub ${CMAKE_CURRENT_BINARY_DIR}/files/${platform}.system.${library}.lib)
    list(JOIN ${library} "\n" names)
    set(machine i386)
    if(NOT architecture STREQUAL i686)
      set(machine i386:x86-64)
      string(REGEX REPLACE "@[0-9]+" "" names "${names}")
    endif()
    file(CONFIGURE OUTPUT ${stub}.def CONTENT "LIBRARY @library@.dll\nEXPORTS\n@names@\n" @ONLY)
    add_custom_command(OUTPUT ${stub}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-dlltool -m ${machine} -k -d ${stub}.def -l ${stub}
      DEPENDS ${stub}.def)
    list(APPEND stubs ${stub})
  endforeach()
  set(${files} ${stubs} PARENT_SCOPE)
endfunction()
