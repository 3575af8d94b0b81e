@echo off
rem Lists this copy of Leapscope in your Start menu, and has a double-click open scenes with it.
rem Run it again if you move the folder.
setlocal DisableDelayedExpansion
set "LEAPSCOPE=%~dp0leapscope.exe"
rem From here the path is expanded late, so that brackets and ampersands in it stay text.
setlocal EnableDelayedExpansion
set "KEY=HKCU\Software\Classes"
reg add "%KEY%\.leapscope" /ve /d Leapscope.Scene /f >nul || exit /b 1
reg add "%KEY%\Leapscope.Scene" /ve /d "Leapscope scene" /f >nul || exit /b 1
reg add "%KEY%\Leapscope.Scene\DefaultIcon" /ve /d "!LEAPSCOPE!,0" /f >nul || exit /b 1
reg add "%KEY%\Leapscope.Scene\shell\open\command" /ve /d "\"!LEAPSCOPE!\" open \"%%1\"" /f >nul || exit /b 1
powershell -NoProfile -Command "$link = (New-Object -ComObject WScript.Shell).CreateShortcut([Environment]::GetFolderPath('Programs') + '\Leapscope.lnk'); $link.TargetPath = $env:LEAPSCOPE; $link.Save()"
echo Leapscope is in the Start menu, and opens .leapscope files.
pause
