@echo off
rem Fetches uv and a Python of Comarker's own. launcher\launch.py then installs this copy and opens it.
rem This file is ASCII, and reads no program's output, so that the console's code page cannot matter.
setlocal
title Comarker
set "COMARKER_CALLED_FROM=%CD%"
set "STATUS=1"
rem Unlike cd, pushd also enters a network folder.
pushd "%~dp0"
if not exist launcher\launch.py goto packed

for /f "eol=# tokens=1,* delims==" %%a in (launcher\versions.txt) do set "%%a=%%b"
set "COMARKER_UV_WINDOWS=https://releases.astral.sh/github/uv/releases/download/%UV_RELEASE%/uv-x86_64-pc-windows-msvc.zip"
if exist mirrors.txt for /f "eol=# tokens=1,* delims==" %%a in (mirrors.txt) do set "%%a=%%b"

rem Not in this folder, whose path may be too long for some packages' files.
set "PROGRAM=%LOCALAPPDATA%\comarker\program"
set "UV_FOLDER=%PROGRAM%\uv-%UV_RELEASE%"
set "UV_PYTHON_INSTALL_DIR=%PROGRAM%\python"
set "UV_CACHE_DIR=%PROGRAM%\downloads"
set "UV_SYSTEM_CERTS=1"
rem Some packages have no wheel for Windows on Arm, which runs x86-64 programs.
set "PYTHON_KEY=cpython-%PYTHON_RELEASE%-windows-x86_64-none"
set "PYTHON=%UV_PYTHON_INSTALL_DIR%\%PYTHON_KEY%\python.exe"
set "PYTHONHOME="
set "PYTHONPATH="

call :check_uv
if not defined WORKS call :fetch_uv
if not defined WORKS goto unfetched
call :check_python
if not defined WORKS call :fetch_python
if not defined WORKS goto unfetched

"%PYTHON%" -I launcher\launch.py "%PROGRAM%" "%UV_FOLDER%\uv.exe" %*
set "STATUS=%errorlevel%"
if not "%STATUS%"=="0" goto failed
popd
exit /b 0

:check_uv
set "WORKS="
if not exist "%UV_FOLDER%\uv.exe" exit /b
"%UV_FOLDER%\uv.exe" --version >nul 2>nul
if "%errorlevel%"=="0" set "WORKS=1"
exit /b

:fetch_uv
echo Downloading uv, which installs Comarker...
if not exist "%UV_FOLDER%" mkdir "%UV_FOLDER%"
pushd "%UV_FOLDER%"
rem These are Windows' own. Another tar on the PATH may not read a zip.
"%SystemRoot%\System32\curl.exe" -fL -# --connect-timeout 20 --speed-limit 2000 --speed-time 30 -o uv.zip "%COMARKER_UV_WINDOWS%"
rem PowerShell is slower, but it knows the proxy in Windows' settings.
if not "%errorlevel%"=="0" powershell -NoProfile -Command "$ProgressPreference = 'SilentlyContinue'; Invoke-WebRequest -UseBasicParsing -TimeoutSec 30 -OutFile uv.zip $env:COMARKER_UV_WINDOWS"
if exist uv.zip "%SystemRoot%\System32\tar.exe" -xf uv.zip
if exist uv.zip del uv.zip
rem A mirror has uv's wheel, where the program lies deeper.
if exist "uv-%UV_RELEASE%.data\scripts\uv.exe" move /y "uv-%UV_RELEASE%.data\scripts\uv.exe" uv.exe >nul
popd
goto check_uv

:check_python
set "WORKS="
if not exist "%PYTHON%" exit /b
"%PYTHON%" -I -c "import ctypes, sqlite3, ssl" >nul 2>nul
if "%errorlevel%"=="0" set "WORKS=1"
exit /b

:fetch_python
echo Downloading Python %PYTHON_RELEASE%, for Comarker alone...
set "UV_PYTHON_DOWNLOADS=manual"
"%UV_FOLDER%\uv.exe" python install --reinstall --no-bin --no-registry %PYTHON_KEY%
goto check_python

:packed
echo Unpack the whole zip first, then start Comarker.bat from the unpacked folder.
goto failed

:unfetched
echo.
echo That download failed. Check the network, then start Comarker.bat again.
echo In China, first copy launcher\mirrors.txt to the folder that holds Comarker.bat.
echo Help: docs\install.md, or in Chinese docs\zh\install.md

:failed
popd
rem After a double-click, the window would close before it could be read.
if "%~1"=="" pause
exit /b %STATUS%
