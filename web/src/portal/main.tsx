import "@/shared/styles/index.css";
import { followTheme } from "@/shared/lib/theme";
import { mount } from "@/shared/ui/mount";
import { PortalApp } from "./PortalApp";

followTheme();
mount(<PortalApp />);
