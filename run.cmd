@echo off
rem The Windows counterpart of ./run, with the same commands. It always uses venv and pip,
rem because conda-forge builds no torchaudio for Windows.
setlocal
set "ROOT=%~dp0"
set "PREFIX=%ROOT%.environment"
set "PYTHONUTF8=1"
set "PYTHONNOUSERSITE=1"
set "JUPYTER_PREFER_ENV_PATH=1"
set "STATUS=1"
set "VERSIONS=tested"
if defined MALSORI_VERSIONS set "VERSIONS=%MALSORI_VERSIONS%"
if not "%VERSIONS%"=="tested" if not "%VERSIONS%"=="newest" goto wrong_versions

rem The copy of pyproject.toml is made last, so an interrupted install has none.
rem A moved folder is noticed when helpers no longer imports.
fc /b "%ROOT%constraints.txt" "%PREFIX%\malsori-%VERSIONS%" >nul 2>&1 || goto install
fc /b "%ROOT%pyproject.toml" "%PREFIX%\malsori-ready" >nul 2>&1 || goto install
"%PREFIX%\Scripts\python.exe" -I -c "import helpers" >nul 2>&1 || goto install
goto ready

:install
rem PyPI has torch for no other kind of Windows Python.
set "CHECK=import sys, sysconfig; sys.exit(sys.version_info < (3, 11) or sysconfig.get_platform() != 'win-amd64')"
set "PYTHON=py -3"
%PYTHON% -c "%CHECK%" >nul 2>&1 || set "PYTHON=python"
%PYTHON% -c "%CHECK%" >nul 2>&1 || goto no_python
echo malsori: building the environment with pip. This takes a few minutes, once. 1>&2
%PYTHON% -m venv --clear "%PREFIX%" || goto failed
pushd "%ROOT%"
if "%VERSIONS%"=="newest" goto newest
"%PREFIX%\Scripts\python.exe" -m pip install --constraint constraints.txt --editable ".[test]" 1>&2 && goto installed
if defined MALSORI_VERSIONS (popd & goto failed)
rem The tested versions may have no build for an older system or a newer Python.
echo malsori: the tested versions did not install; trying the newest that this machine can have 1>&2

:newest
"%PREFIX%\Scripts\python.exe" -m pip install --editable ".[test]" 1>&2 || (popd & goto failed)

:installed
popd
rem Only its weights are used, and what its code depends on needs a compiler.
"%PREFIX%\Scripts\python.exe" -m pip install --quiet --no-deps resemblyzer==0.1.4 1>&2
copy /y /b "%ROOT%constraints.txt" "%PREFIX%\malsori-%VERSIONS%" >nul
copy /y /b "%ROOT%pyproject.toml" "%PREFIX%\malsori-ready" >nul

:ready
set "PATH=%PREFIX%\Scripts;%PATH%"
if "%~1"=="" goto course
if "%~1"=="lab" goto course
if "%~1"=="test" goto course
if "%~1"=="notebooks" goto course
if "%~1"=="book" goto course
%*
exit /b %ERRORLEVEL%

:course
python "%ROOT%scripts\course.py" %*
set "STATUS=%ERRORLEVEL%"
goto end

:no_python
if /i "%PROCESSOR_ARCHITECTURE%"=="ARM64" goto arm
echo malsori: found no 64-bit Python 3.11 or newer. Install it from python.org, then run this again. 1>&2
goto end

:arm
echo malsori: pip cannot install this on ARM Windows, for which PyPI has no torch. Use WSL or Colab; see docs\setup.md. 1>&2
goto end

:wrong_versions
echo malsori: MALSORI_VERSIONS must be tested or newest. 1>&2
goto end

:failed
echo malsori: the install failed; the cause is above. Run this again to retry. 1>&2

:end
rem A double click gives no arguments, and its window would close on the error.
if not "%STATUS%"=="0" if "%~1"=="" pause
exit /b %STATUS%
