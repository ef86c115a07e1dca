; Inno Setup 6. installers.py passes Version, Bundle and Target.
[Setup]
AppId=Tunewell
AppName=Tunewell
AppVersion={#Version}
DefaultDirName={autopf}\Tunewell
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
UninstallDisplayIcon={app}\tunewell.exe
OutputDir={#Target}
OutputBaseFilename=Tunewell-{#Version}-setup
SolidCompression=yes

[InstallDelete]
; An upgrade must not load an older release's libraries. A person's data is elsewhere.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Tunewell"; Filename: "{app}\tunewell.exe"

[Run]
Filename: "{app}\tunewell.exe"; Description: "Open Tunewell"; Flags: postinstall nowait skipifsilent
