import { QrCode } from "lucide-react";
import { QRCodeSVG } from "qrcode.react";
import { useAction } from "@/shared/api/hooks";
import { Button } from "@/shared/ui/Button";
import { Dialog } from "@/shared/ui/Dialog";
import { Notice } from "@/shared/ui/status";

const ONLY_THIS_MACHINE = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;

export function PhoneSignIn() {
  const link = useAction("post", "/api/auth/links", { query: { public: true }, gcTime: 0 });
  return (
    <div className="card padded cluster">
      <p className="grow">Sign in on your phone by scanning a code.</p>
      <Button icon={QrCode} busy={link.isPending} onClick={() => link.mutate()}>
        Show the code
      </Button>
      {link.data && (
        <Dialog
          title="Sign in on your phone"
          description="The code works once, for 15 minutes. Whoever scans it is signed in as you."
          onClose={link.reset}
        >
          <Code url={new URL(link.data.url)} />
        </Dialog>
      )}
    </div>
  );
}

function Code({ url }: { url: URL }) {
  if (ONLY_THIS_MACHINE.test(url.hostname)) {
    return (
      <Notice tone="attention">
        A phone cannot reach <code>{url.origin}</code>. Put Dalang behind a VPN or a TLS proxy, and
        set <code>public_url</code> under Server. The steps are in docs/operating/remote-access.md.
      </Notice>
    );
  }
  return (
    <div className="stack tight" style={{ justifyItems: "center", alignItems: "center" }}>
      <QRCodeSVG value={url.href} size={260} marginSize={4} title="Sign-in code" />
      <code>{url.origin}</code>
    </div>
  );
}
