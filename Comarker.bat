@echo off
rem Installs this copy of Comarker the first time, then opens it in the browser.
setlocal
title Comarker
cd /d "%~dp0"
rem Not in this folder, whose path may be too long for some packages' files.
set "APP=%LOCALAPPDATA%\comarker\app"
set "PYTHON=%APP%\Scripts\python.exe"
if exist .installed if exist "%PYTHON%" goto run

if not exist pyproject.toml (
    echo Unpack the whole zip first, then start Comarker.bat from the unpacked folder.
    goto failed
)
if not exist "%PYTHON%" py -3 -m venv "%APP%"
if not exist "%PYTHON%" python -m venv "%APP%"
if not exist "%PYTHON%" (
    echo Install Python 3.11 or later from python.org, then try again.
    goto failed
)
"%PYTHON%" -m pip install . || goto failed
type nul > .installed

:run
"%PYTHON%" -m comarker serve %* && exit /b

:failed
pause
exit /b 1
